java.duplicate-class:
  title: Two archives hold the same class
  advice: An app can't be built from both. Leave the class out of one of them.
  advice-if:
    - evidence: 'litert|org\.tensorflow\.lite'
      advice: LiteRT and TensorFlow Lite have the same classes. Depend on one of them, and exclude the other's group from the dependencies that bring it in.
    - evidence: 'kotlin-stdlib-jdk'
      advice: Kotlin 1.8 merged kotlin-stdlib-jdk7 and -jdk8 into kotlin-stdlib. Add the platform org.jetbrains.kotlin:kotlin-bom, at 1.8 or later.
  rank: 58
  exits: true
  patterns:
    - 'Duplicate class \S+ found in modules|Type \S+ is defined multiple times'
    - 'Multiple dex files define |Program type already present: |duplicate entry: \S+\.class|Duplicate zip entry \[\S+\.class'
    - 'IllegalArgumentException: already added: L|\.class is present both in '
  matches:
    - 'Duplicate class demo.Native found in modules a.aar and b.aar'
    - 'com.android.dex.DexException: Multiple dex files define Lcom/a/BuildConfig;'
    - 'Uncaught translation error: java.lang.IllegalArgumentException: already added: Landroid/support/v4/app/Fragment;'
  misses: ['checking for duplicate classes']

java.missing-class:
  title: A class that the code needs is not there
  advice: Add the archive that holds the class, and a -keep rule so that R8 neither renames nor removes it. Inspect a JNI library together with the archive that holds its Java API.
  advice-if:
    - class: 'tensorflow.lite.gpu'
      advice: The GPU delegate's options are in an archive of their own. Add tensorflow-lite-gpu-api, or litert-gpu-api, in the same version as the delegate.
    - evidence: 'Missing class|can''t find referenced'
      advice: Add the dependency that holds the class. If it is never used at run time, add the -dontwarn rule from missing_rules.txt instead.
  rank: 56
  recovered-by: ['{{built}}']
  patterns:
    - '(?:R8: |ERROR: ?)Missing class:? (?P<class>[\w.$]+)|^Missing class (?P<class>[\w.$]+) \(referenced from'
    - 'ClassNotFoundException: (?:Didn''t find class ")?(?P<class>[\w.$/]+)|NoClassDefFoundError: (?:Failed resolution of: L)?(?P<class>[\w$]+[./][\w.$/]+)'
    - 'Could not find or load main class (?P<class>\S+)'
    - 'JNI DETECTED ERROR IN APPLICATION: java_class == null'
    - 'UnsatisfiedLinkError: Can''t obtain class (?P<class>[\w.$]+)'
  hints:
    - 'Missing classes detected while running R8|unresolved references to classes or interfaces'
    - 'Could not initialize class (?P<class>[\w.$]+)|Unable to load class ''(?P<class>[^'']+)|(?:Failed|Unable) to find class (?P<class>[\w.$/]+)'
    - 'class file for (?P<class>[\w.$]+) not found'
    - 'can''t find (?:referenced class|superclass or interface) (?P<class>[\w.$]+)'
  misses:
    - 'WARNING: R8: Missing class org.example.Options (referenced from: void a.b())'
  leads-to:
    - 'Please correct the above warnings first'
  unless:
    - '(?:Error: |Exception: |class ''|initialize class )(?:org[./]gradle|com[./]android[./]build|org[./]jetbrains[./]kotlin[./]gradle)[./]'
  matches:
    - 'ERROR: R8: Missing class org.example.Options (referenced from: void org.example.Engine.<init>())'
    - 'java.lang.NoClassDefFoundError: Failed resolution of: Lorg/example/Options;'
    - 'JNI DETECTED ERROR IN APPLICATION: java_class == null'
    - 'java.lang.UnsatisfiedLinkError: Can''t obtain class org.example.Seal'

java.stripped-member:
  title: A method or a field that the code looks up is not there
  advice: R8 can't see what JNI and reflection use. Add -keep class NAME { *; } for that class, in consumerProguardFiles if you ship a library.
  advice-if:
    - evidence: 'No (?:virtual|direct|interface|static|instance|super) (?:method|field) .* (?:in|of) class|NoSuchMethodError: ''?[\w.$\[\]]+[ (]'
      advice: The code was compiled against another version of that class. Give a library's parts the same version; gradle dependencies shows which ones are used. If only release builds fail, add a -keep rule.
  rank: 56
  patterns:
    - 'NoSuch(?:Method|Field)Error: (?:no (?:non-)?static method "(?P<member>[^"]+)|no "[^"]*" field "(?P<member>[^"]+)|\S)'
    - 'JNI DETECTED ERROR IN APPLICATION: (?:mid|fid|jmethodID|jfieldID) (?:==|was) null|Field (?P<member>\w+_) for \S+ not found\. Known fields'
    - 'java\.lang\.(?:AbstractMethodError|IncompatibleClassChangeError): |Failed to find (?:static )?(?:method|field) .*ID|java\.lang\.NoSuch(?:Method|Field)Exception: .*(?:Native Method|pending)'
    - 'Exception Ljava/lang/NoSuch(?:Method|Field)Error; thrown'
    - '(?:Can''t|Cannot|Could not|Unable to) (?:obtain|get|find) (?:\w+ ){0,3}(?:field|method) ID\b|Can''t obtain (?:static )?(?:method|field|constructor) '
  misses:
    - '} catch (NoSuchMethodError error) {'
  hints:
    - 'java\.lang\.NoSuch(?:Method|Field)Exception: '
  unless:
    - 'NoSuchMethodError: .*org\.gradle\.|NoSuchMethodError: .*com\.android\.build\.'
  matches:
    - 'java.lang.NoSuchFieldError: no "J" field "handle" in class "Lorg/example/Net;" or its superclasses'
    - 'java.lang.UnsatisfiedLinkError: Can''t obtain handle field ID for class demo.Net'
    - 'Abort message: ''JNI DETECTED ERROR IN APPLICATION: mid == null'
    - 'java.lang.AbstractMethodError: abstract method "long org.tensorflow.lite.Delegate.getNativeHandle()"'

java.uncaught-exception:
  title: Java code threw an exception that no other signature knows
  advice: The line is the trace's innermost cause. The first frame below it that is in your own code shows where to look.
  rank: 34
  headings:
    - '^FATAL EXCEPTION|^Process: \S+, PID: \d|^Exception in thread "main"|^Fatal Exception: '
  hints:
    - '^java\.lang\.RuntimeException: Unable to (?:start|create|instantiate|resume|get provider)'
  misses:
    - 'Installing a handler for fatal exceptions'
  matches:
    - "FATAL EXCEPTION: main\njava.lang.IllegalStateException: no labels"
