"""One command in a container or a local process; engines, images and downloads."""
