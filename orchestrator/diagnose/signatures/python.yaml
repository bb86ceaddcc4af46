python.environment:
  title: Python lacks a package, or is of the wrong version
  advice: Install the package into the interpreter that the build uses, in a version that fits it.
  advice-if:
    - evidence: 'NumPy 1\.x|_ARRAY_API|size changed, may indicate|core\.\w+ failed to import|compiled against (?:API|ABI)'
      advice: A package was built for another NumPy. Update that package, or install numpy<2.
    - evidence: 'distribution found|satisfies the requirement|not a supported wheel'
      advice: No wheel fits this Python, system and processor. Compare pip debug --verbose with the package's files; an older Python often has one.
  rank: 38
  exits: true
  recovered-by: ['{{built}}']
  patterns:
    - '(?:ModuleNotFoundError|ImportError|python[\d.]*(?:\.exe)?): No module named ''?(?P<module>[\w.]+)'
    - 'ImportError: cannot import name |PackageNotFoundError: |DistributionNotFound: |ContextualVersionConflict: '
    - 'requires a different Python|No matching distribution found for (?P<module>\S+)|Could not find a version that satisfies the requirement (?P<module>\S+)'
    - 'is not a supported wheel on this platform|ResolutionImpossible|because these package versions have conflicting dependencies|No solution found when resolving'
    - 'error: externally-managed-environment|ensurepip is not available|Fatal Python error: (?:init_|Py_Initialize|Failed to import encodings)'
    - 'env: ''?python[\d.]*''?: No such file|\b(?:python|pip)[\d.]*: (?:command )?not found|python[\d.]*: bad interpreter'
    - 'Python Configuration Error|Invalid python path: |Cannot find python in PATH|Could not find requirements_lock\S* file matching|Specified python version: .* is not supported'
    - 'A module that was compiled using NumPy 1\.x cannot be run|numpy\.(?:dtype|ndarray|ufunc) size changed, may indicate|numpy\._?core\.\w+ failed to import|_ARRAY_API not found|module compiled against (?:API|ABI) version'
    - 'AttributeError: module ''(?P<module>numpy|pkgutil|collections|distutils|importlib[\w.]*|setuptools[\w.]*)'' has no attribute'
    - 'Python version mismatch: module was compiled for|bad magic number in |requires Python ''?[><=]'
    - 'python[\d.]*(?:\.exe)?: can''t open file ''[^'']*(?:bazel-out|[/\\][a-z]:\\)|ImportError: (?:numpy|Numba needs|.* requires .* version)|Cannot install on Python version'
    - 'does not match the version used to compile Pytorch|mismatches the version that was used to compile|operator torchvision::\w+ does not exist|is not supported by this version of (?:Python|TensorFlow)|Keras 3, but this is not yet supported'
    - 'PYTHON_BIN_PATH.* is not executable'
    - 'Could not find an activated virtualenv|pip-compile exited with code'
    - 'Torch not compiled with CUDA enabled'
    - 'doesn''t have a source distribution or wheel for the current|Unable to find installation candidates for (?P<module>\S+)|EnvironmentNameNotFound: |\.MinimumVersionError: |future feature annotations is not defined|bad marshal data|Transformers does not recognize this architecture|Keras 3 only supports V3|Unrecognized keyword arguments passed to \w|Module \w+ is not installed!'
    - 'attempting to use the default Python toolchain|when using the hermetic Python interpreter|Cannot find a working triton installation|doesn''t have NCCL built in|requires compiling PyTorch with'
  unless: ['Ignored the following|Link requires a different Python']
  hints:
    - 'AttributeError: (?:partially initialized )?module ''(?P<module>[\w.]+)'' has no attribute|^ImportError: \S'
    - 'No module named ''(?P<module>[\w.]+)|(?-i:Error|Exception): .*(?:pip3? install |is not installed|requires (?:\S+ ){1,3}to be installed)|Unable to import (?:required )?dependenc'
    - '^No module named \w|^module ''(?P<module>[\w.]+)'' has no attribute|Unable to convert function return value to a Python type'
    - 'Please (?:re)?install (?:Cython|numpy|setuptools|wheel|pybind11)\b'
    - 'AttributeError: ''(?:Interpreter|InferenceSession|TFLiteConverter\w*)'' object has no attribute'
  matches:
    - "ModuleNotFoundError: No module named 'yaml'"
    - 'ERROR: No matching distribution found for demo==9'
    - "/usr/bin/env: 'python': No such file or directory"
    - 'importlib.metadata.PackageNotFoundError: No package metadata was found for onnxruntime'
    - 'ERROR: tflite_runtime-2.5.0-cp37-cp37m-linux_armv7l.whl is not a supported wheel on this platform.'
    - 'error: externally-managed-environment'
    - 'Python Configuration Error: Problem getting numpy include path.'
    - 'AttributeError: _ARRAY_API not found'
    - 'ImportError: Python version mismatch: module was compiled for Python 3.8, but the interpreter version is incompatible: 3.10.12'
    - 'ImportError: numpy.core.multiarray failed to import'
    - 'RuntimeError: operator torchvision::nms does not exist'
    - 'AssertionError: Torch not compiled with CUDA enabled'
    - 'ValueError: bad marshal data (unknown type code)'
    - 'RuntimeError: Distributed package doesn''t have NCCL built in'
  misses: ['    except ModuleNotFoundError:']
