configure.cmake:
  title: CMake could not configure the project
  advice: The lines below this one name the package or setting that it lacks.
  rank: 35
  patterns: ['CMake Error']
  matches: ['CMake Error at CMakeLists.txt:7 (find_package):']
  misses: ['-- Could NOT find Doxygen (missing: DOXYGEN_EXECUTABLE)']
