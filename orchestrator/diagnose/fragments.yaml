# Parts that patterns share, as {{name}}. Each is set in as a group, and captures nothing.
linker: '\b(?:ld|lld|mold|gold|lld-link|ld64)(?:\.\w+|-\d+)*'
shared-object: '[^\s/:"'']+\.(?:so|dylib|dll)[.\d]*'
source: '[^\s:"''()]+\.(?:[chsm]|cc|cp|cpp|cxx|c\+\+|hh|hpp|hxx|inc|inl|ipp|tcc|def|cu|cuh|cl|hip|mm|asm|java|kt|td|proto|fbs|f90)'
http-status: '(?:returned error:|\berror|GET returned|status(?: code)?:?|response code:|HTTP(?: status|/1\.1)?)(?: | \()'

built: >-
  Build completed successfully|Build completed, \d+ tests? pass|^BUILD SUCCESSFUL|\] BUILD SUCCESS|^Successfully (?:built|installed) |^-- Build files have been written to|^config\.status: creating |^configure: exit 0|^Build targets in project: |^(?:build|compilation) (?:succeeded|finished successfully)

downloaded: >-
  ' saved \[\d+|^100 +[\d.]+[kmg]? +(?:100|0) +[\d.]+[kmg]? .*(?:--:--:--| 0:00:)|#### 100\.0%|^Successfully downloaded |^Fetched [\d.,]+ [kmg]?B in |^Status: (?:Downloaded newer image|Image is up to date)|^(?:Receiving objects|Resolving deltas): 100%|^-- (?:Downloading|verifying file)\.\.\. done|^\S+\.(?:gz|tgz|xz|bz2|zst|zip|tar|jar|whl|deb): OK$|^(?:download|fetch|clone|pull) (?:ok|succeeded|successful|completed?|finished)\b|^added \d+ packages|^(?:Downloaded|Fetched) (?:from )?\S+\.\w

booted: >-
  ^(?:INFO +\| |emulator: (?:INFO: )?)?boot completed|^Emulator (?:booted|is ready|ready)|^(?-i:Success)$|^emulator-\d+\s+device\b|: \d+ files? pushed

# The ways to say that something is not there, and that something could not be done.
absent: >-
  \bnot (?:be |been )?(?:found|located|installed|present)\b|\bno such\b|\bmissing\b|(?:n't|not) exists?\b|\bshould exist|\bfound no\b|\bnon-?existent|(?:not|n't|unable to|failed to) (?:find|locate|detect)\b|\bno \S+(?: \S+){0,2} (?:was |were )?found

# As glibc and bash translate them. Scripts other than Latin and Chinese can't be searched for, so only clues have them.
no-such-file-translated: >-
  Datei oder Verzeichnis nicht gefunden|Aucun fichier ou dossier de ce type|No existe el (?:archivo|fichero) o el directorio|Arquivo ou diretório inexistente|File o directory non esistente|Bestand of map bestaat niet|Nie ma takiego pliku ani katalogu|bir dosya ya da dizin yok|没有那个文件或目录|沒有此一檔案或目錄
no-such-file-in-other-scripts: 'Нет такого файла или каталога|そのようなファイルやディレクトリはありません|그런 파일이나 디렉터리가 없습니다'
no-such-command-translated: >-
  Kommando nicht gefunden|Befehl nicht gefunden|commande introuvable|orden no encontrada|comando não encontrado|comando non trovato|opdracht niet gevonden|nie znaleziono polecenia|未找到命令|找不到命令|指令找不到|不是内部或外部命令
no-such-command-in-other-scripts: 'команда не найдена|コマンドが見つかりません|명령어를 찾을 수 없음'
permission-denied-translated: 'Отказано в доступе|Keine Berechtigung|Permission non accordée|Permiso denegado|Permissão negada|Permesso negato'

failed-to: >-
  \b(?:fail(?:ed|s|ure)? to|unable to|not able to|can ?not|can't|could ?n[o']t(?: be)?|error (?:while|when|in|on|during)|error|failed)

# What a line may be about.
compiler: '(?:^|[\s/\\''"-])(?:gcc|g\+\+|cc1\w*|clang|clang\+\+|c\+\+|cc|nvcc|hipcc|cl\.exe|javac|kotlinc|rustc)(?:-\d+)?(?:\.exe)?'
tool: 'cmake|ninja|make|bazel(?:isk)?|git|protoc|flatc|swig|nvcc|hipcc|hipconfig|clang|gcc|g\+\+|patch(?:elf)?|pkg-config|cocoapods|java|javac|gradle|mvn|cargo|rustc|node|npm|adb|unzip|curl|wget|perl|[ny]asm|meson|autoconf|libtool|xcode(?:build)?|msbuild|visual studio|ffmpeg'
native-library: '\w\.(?:so|dylib|dll|node|pyd)\b|\b(?:shared|native|dynamic|jni) (?:librar|object|addon|module|binding)|(?-i:\bDLL\b|(?:^|[\s''"])lib(?:[a-qsu-z]\w|r[b-z]|t[a-np-z]|tor)\w+)'
python-package: '\b(?:python|pip|numpy|cython|setuptools|wheel|(?:py)?torch\w*|tensorflow|keras|jax\w*|scipy|protobuf|onnx\w*|transformers|triton|opencv|pybind11)\b'
tflite: 'tf ?_?lite|tensorflow[ ./\\]?lite|litert'
onnx: 'onnx|(?-i:\bORT\b|\bOrt[A-Z:])'
