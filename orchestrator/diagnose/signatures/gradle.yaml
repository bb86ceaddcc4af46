gradle.jdk-mismatch:
  title: The JDK doesn't fit this Gradle, plug-in or code
  advice: Point JAVA_HOME or org.gradle.java.home at a JDK that both Gradle and its plug-ins accept. The Android plug-in 7 needs JDK 11, and 8 needs JDK 17.
  advice-if:
    - evidence: 'Inconsistent JVM.target|jvm target compatibility should be set'
      advice: Give Java and Kotlin the same target in that module, with compileOptions and jvmTarget, or with one jvmToolchain.
    - evidence: 'Unsupported class file major version|Could not initialize class|does not (?:export|"opens)|jlink'
      advice: The JDK is newer than this Gradle or its plug-ins can use; class file version 61 is JDK 17, and 65 is JDK 21. Upgrade them, or run Gradle on an older JDK.
  rank: 61
  exits: true
  patterns:
    - 'Android Gradle plugin requires Java \d|Gradle (?:\S+ )?requires (?:JVM|Java) \d|requires at least JVM runtime version|Could not determine java version from'
    - 'Unsupported class file major version|Unsupported major\.minor version|compiled by a more recent version of the Java Runtime|class file has wrong version'
    - 'Could not initialize class org\.codehaus\.groovy\.(?:vmplugin|reflection|runtime)|NoClassDefFoundError: javax/xml/bind'
    - 'module (?:java|jdk)\.\w+ does not (?:export|"opens) |Error while executing process \S.*jlink'
    - 'Inconsistent JVM.target compatibility|jvm target compatibility should be set to the same|Unknown Kotlin JVM target|Cannot inline bytecode built with JVM target'
    - 'Cannot find a Java installation on your machine|No matching toolchains found for requested specification|No locally installed toolchains match|Could not target platform: ''Java SE'
    - 'compatible with Java \d+.* and the consumer needed .*compatible with Java \d|JAVA_HOME is (?:not set and no|set to an invalid directory)|Could not find tools\.jar'
    - 'Your build is currently configured to use (?:incompatible )?Java \d|(?:Source|Target) option [\d.]+ is no longer supported|Gradle version is incompatible with the Java version|Unrecognized VM option|Unable to make field .* accessible|Unable to locate a Java Runtime'
    - 'Gradle [\d.]+ (?:which )?is incompatible with Java \d'
    - '^> (?:error: )?invalid (?:source|target) release: '
    - 'This tool requires JDK \d|does not provide the required capabilities: \[JAVA_COMPILER|Java home supplied is invalid|In order to compile Java 9\+ source|cannot access class \S+ \(in module jdk\.compiler\)|Incompatible Java version|No Java runtime present'
  misses:
    - 'Launcher JVM:  17.0.9'
  matches:
    - '> Android Gradle plugin requires Java 17 to run. You are currently using Java 11.'
    - 'BUG! exception in phase ''semantic analysis'' in source unit ''_BuildScript_'' Unsupported class file major version 65'
    - 'Exception in thread "main" java.lang.NoClassDefFoundError: javax/xml/bind/annotation/XmlSchema'
    - '> Unknown Kotlin JVM target: 21'
    - '> Could not find tools.jar. Please check that /usr/lib/jvm/java-8-openjdk/jre contains a valid JDK installation.'
    - 'Unrecognized VM option ''MaxPermSize=512m'''
    - 'This tool requires JDK 17 or later. Your version was detected as 11.0.20.'

gradle.corrupt-cache:
  title: Gradle's cache is damaged or locked
  advice: Run gradle --stop, delete the folder that the line names under .gradle, and build again. Don't restore a cache that was saved while Gradle ran.
  rank: 53
  exits: true
  recovered-by: ['{{built}}']
  patterns:
    - 'Could not read workspace metadata from|Could not move temporary workspace|The contents of the immutable workspace .* have been modified'
    - 'dependency cache may be corrupt|CorruptedCacheException|Corrupted (?:DataBlock|IndexBlock|FreeListBlock)|Could not (?:read|add) entry .* (?:from|to) cache |Could not read cache value from|Unexpected lock protocol found'
    - 'Timeout waiting to lock .*(?:cache|repository|queue)|Could not unzip \S*gradle\S*\.zip'
    - 'reached waiting for exclusive access to file|Could not close incremental caches in|Cannot lock .* as it has already been locked|Failed to create Jar file \S*gradle.caches'
    - 'Null extracted folder for artifact'
  misses:
    - 'Reusing configuration cache.'
  matches:
    - '> Could not read workspace metadata from /ci/.gradle/caches/8.8/transforms/1f/metadata.bin'
    - 'Timeout of 120000 reached waiting for exclusive access to file: /root/.gradle/wrapper/dists/gradle-8.3-all/x/gradle-8.3-all.zip'

gradle.script-error:
  title: A Gradle build script or plug-in fails
  advice: Gradle's "Where" names the script and the line. If that is a dependency's script, it was written for another version of Gradle or of the Android plug-in, so update the dependency.
  advice-if:
    - evidence: 'Namespace not specified|Incorrect package='
      advice: The Android plug-in 8 needs namespace in each module's android block, in place of package in its manifest. If the module is a dependency, update it.
    - evidence: 'method (?:test|androidTest)?compile\(\)|name ''compile'' not found'
      advice: Gradle 7 removed compile. Write implementation, or update the dependency whose script has it.
    - evidence: 'jcenter\(\)'
      advice: Gradle 9 removed jcenter(). Write mavenCentral(), or update the dependency whose script has it.
    - evidence: 'Minimum supported Gradle|supports only Kotlin Gradle plugin|requires Gradle'
      advice: Change to the version that it names, in gradle-wrapper.properties or in the plugins block.
  rank: 33
  exits: true
  headings:
    - '^A problem occurred evaluating |^Could not compile (?:build|settings|initialization) (?:file|script)'
  patterns:
    - 'Could not find method \S+ for arguments|Could not (?:get|set) unknown property |No signature of method: |Gradle DSL method not found|^Script compilation errors?:'
    - 'Plugin with id ''[^'']+'' not found|Namespace not specified|compileSdkVersion is not specified|does not specify ''?compileSdk|Minimum supported Gradle version is|supports only Kotlin Gradle plugin version'
    - 'Configuration with name ''[^'']+'' not found|Project with path ''[^'']+'' could not be found|Cannot add (?:task|extension) .* already'
    - 'Unable to find Gradle tasks to build|Could not find method \S+\(\)|Unable to find method ''+[\w. ]*org\.gradle|Your project requires a newer version of the Kotlin Gradle plugin|is using an incompatible version \(AGP'
    - '^e: \S+\.gradle\.kts:|Unable to find method ''|Unsupported method: \w+\.get|applying Flutter''s \w+ Gradle plugin imperatively|requires Android Gradle plugin [\d.]+ or higher.*plugin'
    - 'Could not find property ''\w+'' on |on extra properties extension as it does not exist|Cannot (?:invoke method \S+|[gs]et property ''\w+'') on null object|^(?:build|settings) file ''[^'']+'': \d+: '
    - 'Conflicting configuration ?: '
    - 'contains custom BuildConfig fields, but the feature is disabled|must now belong to a named flavor dimension|SoftwareComponent\w* with name ''[^'']+'' not found|Circular dependency between the following tasks|without declaring an explicit or implicit dependency'
    - 'when the project is already evaluated|Cannot change (?:dependencies|attributes|strategy) of (?:dependency )?configuration|plugin is already on the classpath with|Using multiple versions of the Android Gradle plugin|Invalid TOML catalog definition|It is too late to set \w'
    - 'property is not enabled, which may cause runtime issues|requires core library desugaring to be enabled|is greater than this module''s compileSdkVersion|requires libraries and applications that|no duplicate handling strategy has been set'
    - 'Gradle plugin and Gradle are not compatible|is lower than Flutter''s minimum supported|deleted Android v1 embedding|is using an unsupported Gradle project|Compose Compiler (?:Gradle plugin is required|requires Kotlin version)|is too old for kotlin-|removed in version \S+ of the Android Gradle'
    - '(?:NoClassDefFoundError: |ClassNotFoundException: |Unable to load class ''|Could not initialize class )(?:org[./]gradle|com[./]android[./]build|org[./]jetbrains[./]kotlin[./]gradle)[./][a-v]'
  hints:
    - 'Failed to apply plugin |An exception occurred applying plugin request'
    - 'Failed to notify (?:\w+ ){1,3}listener|NoSuchMethodError: .*(?:org\.gradle|com\.android\.build)\.'
    - 'Could not create (?:an instance of type|task ''|plugin of type)|Android Support plugin .* cannot open this project'
    - 'prefer settings repositories over project repositories|insecure protocols with repositories'
    - 'to compile against version \d+ or later'
  misses:
    - '> Configure project :app'
  matches:
    - "A problem occurred evaluating root project 'demo'.\n> The key store is not set."
    - '> Could not get unknown property ''abis'' for project '':app'' of type org.gradle.api.Project.'
    - '> compileSdkVersion is not specified. Please add it to build.gradle'
    - '> Project with path '':opencv'' could not be found in project '':app''.'
    - '> Could not find method compile() for arguments [org.tensorflow:tensorflow-lite:+] on object of type DefaultDependencyHandler.'
    - 'Circular dependency between the following tasks:'
    - '> Invalid TOML catalog definition:'
    - '1.  Dependency '':notifications'' requires core library desugaring to be enabled'
    - 'Build failed due to use of deleted Android v1 embedding.'

gradle.task-failed:
  title: Gradle failed, for a reason that no other signature knows
  advice: The line is Gradle's innermost reason. If it only says that a tool failed, that tool's output is above it; --info and --stacktrace show more.
  advice-if:
    - evidence: 'Task .* not found in'
      advice: Run gradlew tasks to see the names. With product flavours, a task's name includes the flavour, as in installFreeDebug.
    - evidence: 'resource linking failed|AAPT'
      advice: A resource or an attribute is missing. If it is one of android:, a dependency needs a higher compileSdk.
    - evidence: 'AAR metadata|compile against version'
      advice: A dependency needs a higher compileSdk or a newer Android plug-in. Raise that, or use an older release of the dependency.
    - evidence: 'files found with path|OS independent path'
      advice: Two dependencies ship the same file. Exclude it, or pick one, under packaging in the android block.
    - evidence: 'Direct local \.aar file'
      advice: An AAR can't contain another. Publish the inner one to a Maven repository, which may be a folder, and depend on that.
  rank: 10
  exits: true
  headings:
    - '^(?:\* )?What went wrong:|^(?:Error: ?)?Execution failed for task |^A problem occurred configuring '
  hints:
    - 'AAPT2?: error: |Android resource (?:linking|compilation) failed|^Gradle sync failed: |^(?:> )?Could not resolve all (?:files|artifacts|dependencies|task dependencies) for|^(?:> )?Could not determine the dependencies of task'
    - 'No matching (?:configuration|variant) of \S+ .*was found|Unable to find a matching (?:configuration|variant) of '
    - 'Direct local \.aar file dependencies are not supported|(?:files found with path|found with OS independent path) ''|error: (?:resource|attribute|style attribute) \S+ .*not found|error: failed linking (?:references|file resources)'
    - '^Task ''[^'']+'' not found in (?:root )?project'
    - '\[CXX1404\] '
  misses:
    - '> Task :app:sign UP-TO-DATE'
  matches:
    - "* What went wrong:\nExecution failed for task ':app:sign'.\n> A failure occurred while executing Signer\n   > The key has expired."
