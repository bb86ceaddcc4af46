fetch.checksum:
  title: A download has other bytes than its checksum says
  advice: Find out why the file changed before you update the checksum.
  rank: 52
  patterns: ['Checksum was \w+ but wanted|HASH mismatch|computed checksums? did NOT match|DO NOT MATCH THE HASHES']
  matches: ['sha256sum: WARNING: 1 computed checksum did NOT match']
  misses: ['demo.tar.gz: OK']

fetch.not-found:
  title: A download or package doesn't exist
  advice: Check the address and the version, or add a mirror.
  rank: 42
  patterns:
    - 'returned error: 404|(?i:error) 404|GET returned 404'
    - "fatal: repository '[^']+' not found"
    - 'E: Unable to locate package (?P<package>\S+)|No candidates were found for'
  unless: ['WARNING: Download from']
  matches: ['curl: (22) The requested URL returned error: 404', 'E: Unable to locate package g++-3']
  misses: ['WARNING: Download from https://mirror.example/a.zip failed: GET returned 404 Not Found']
