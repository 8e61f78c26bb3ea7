package dev.heddle.acceptance.reference;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMethodCall;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Which lines have read a key, and which could have. If none is left over, a census has met every key. */
final class Callers {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("/dev/heddle/acceptance/"))
            .importPackages("dev.heddle");

    private final List<String> readers;
    private final Set<String> reached = new HashSet<>();

    /** The readers are the classes that are asked for keys. */
    Callers(String... readers) {
        this.readers = List.of(readers);
    }

    /** Notes the line that is calling a reader now. */
    void note() {
        StackWalker.getInstance()
                .walk(frames -> frames.dropWhile(frame -> !readers.contains(frame.getClassName()))
                        .filter(frame -> !readers.contains(frame.getClassName()))
                        .findFirst())
                .ifPresent(frame -> reached.add(frame.getClassName() + ":" + frame.getLineNumber()));
    }

    /** An excuse is a pattern for {@code CallingClass.callingMethod calledMethod}. */
    List<String> unreached(Predicate<JavaMethodCall> readsAKey, String... excuses) {
        List<JavaMethodCall> calls = readers.stream()
                .flatMap(reader -> PRODUCT.get(reader).getMethodCallsToSelf().stream())
                .filter(call -> !readers.contains(call.getOriginOwner().getName()))
                .filter(readsAKey)
                .toList();
        assertThat(calls).isNotEmpty();
        return calls.stream()
                .filter(call -> !reached.contains(call.getOriginOwner().getName() + ":" + call.getLineNumber()))
                .filter(call -> !"%s.%s %s"
                        .formatted(
                                call.getOriginOwner().getSimpleName(),
                                call.getOrigin().getName(),
                                call.getName())
                        .matches(String.join("|", excuses)))
                .map(JavaMethodCall::getDescription)
                .sorted()
                .toList();
    }
}
