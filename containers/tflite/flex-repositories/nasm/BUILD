exports_files(["nasm"])
