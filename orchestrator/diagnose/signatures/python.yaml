python.environment:
  title: Python lacks a package, or is of the wrong version
  advice: Install the package into the interpreter that the build uses.
  rank: 38
  patterns:
    - "ModuleNotFoundError: No module named '(?P<module>[\\w.]+)'"
    - 'requires a different Python|No matching distribution found for'
  matches: ["ModuleNotFoundError: No module named 'yaml'"]
  misses: ['    except ModuleNotFoundError:']
