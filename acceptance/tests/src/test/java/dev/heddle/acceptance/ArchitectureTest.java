package dev.heddle.acceptance;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The rules that keep imports pointing down, and the core a function of its commands. */
class ArchitectureTest {
    private static final JavaClasses HEDDLE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.heddle");

    private static final String[] CORE = {"dev.heddle.scheduler..", "dev.heddle.cluster..", "dev.heddle.autoscale.."};

    /** Members of otherwise harmless classes that read a clock, the environment or a random source, or start threads. */
    private static final Pattern IMPURE = Pattern.compile(String.join(
            "|",
            "java\\.lang\\.System\\.(?!arraycopy).*",
            "java\\.lang\\.(Thread|Runtime|Process|ProcessBuilder|ProcessHandle)\\..*",
            "java\\.lang\\.(Strict)?Math\\.random",
            "java\\.time\\.(Clock|InstantSource)\\..*",
            "java\\.time\\..*\\.(now|systemDefault)",
            "java\\.util\\.(Date|Calendar|Timer|TimerTask)\\..*",
            "java\\.util\\.UUID\\.randomUUID",
            "java\\.util\\..*\\.(parallel|parallelStream|parallelSort)"));

    @Test
    void modulesFormNoCycle() {
        slices().matching("dev.heddle.(*)..").should().beFreeOfCycles().check(HEDDLE);
    }

    @ParameterizedTest(name = "{0} sees only: {1}")
    @CsvSource({
        "scheduler, scheduler",
        "cluster,   cluster scheduler",
        "autoscale, autoscale cluster scheduler",
        "yarn,      yarn api cluster scheduler",
        "store,     store autoscale cluster scheduler",
        "api,       api",
        "console,   console api",
        "manager,   manager console api yarn store autoscale cluster scheduler",
        "agent,     agent console api yarn store cluster scheduler",
        "router,    router console api yarn store cluster scheduler",
        "fleet,     fleet api autoscale cluster scheduler",
        "sim,       sim yarn autoscale cluster scheduler"
    })
    void importsPointDown(String module, String visible) {
        String[] packages = Stream.of(visible.split(" "))
                .map(name -> "dev.heddle." + name + "..")
                .toArray(String[]::new);

        noClasses()
                .that()
                .resideInAPackage("dev.heddle." + module + "..")
                .should()
                .dependOnClassesThat(
                        resideInAnyPackage("dev.heddle..").and(DescribedPredicate.not(resideInAnyPackage(packages))))
                .check(HEDDLE);
    }

    @Test
    void theCoreSeesNoHadoopAndNoInputOrOutput() {
        classes()
                .that()
                .resideInAnyPackage(CORE)
                .should()
                .onlyDependOnClassesThat(resideInAnyPackage(CORE)
                        .or(resideInAnyPackage(
                                "",
                                "java.lang",
                                "java.lang.annotation",
                                "java.lang.invoke",
                                "java.lang.runtime",
                                "java.math",
                                "java.time..",
                                "java.util",
                                "java.util.function",
                                "java.util.regex",
                                "java.util.stream",
                                "org.jspecify..")))
                .check(HEDDLE);
    }

    @Test
    void theCoreSeesNoClock() {
        noClasses()
                .that()
                .resideInAnyPackage(CORE)
                .should()
                .accessTargetWhere(DescribedPredicate.describe(
                        "the target reads a clock or the machine",
                        (JavaAccess<?> access) -> IMPURE.matcher(
                                        access.getTargetOwner().getName() + "." + access.getName())
                                .matches()))
                .check(HEDDLE);
    }

    @Test
    void operatorsViewsSeeNoHadoop() {
        noClasses()
                .that()
                .resideInAnyPackage("dev.heddle.api..", "dev.heddle.console..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache.hadoop..")
                .check(HEDDLE);
    }
}
