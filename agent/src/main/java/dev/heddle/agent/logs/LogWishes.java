package dev.heddle.agent.logs;

import dev.heddle.agent.state.Fields;
import dev.heddle.cluster.model.Tags;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.apache.hadoop.yarn.proto.YarnProtos.LogAggregationContextProto;
import org.apache.hadoop.yarn.security.ContainerTokenIdentifier;

/**
 * What an application has asked for its logs.
 *
 * @param atEnd the files to upload of a container that has ended
 * @param rolled those to upload while it runs; none if it has no pattern to include
 * @param policy the name of a class of YARN's; empty for the site's, as are empty {@code parameters}
 */
public record LogWishes(Names atEnd, Names rolled, String policy, String parameters, boolean ship) {

    /**
     * A choice of files by name.
     *
     * @param include a pattern that the name contains; empty for all
     * @param exclude a pattern that it does not contain; empty for none
     */
    public record Names(String include, String exclude) {
        public Names {
            Pattern.compile(include);
            Pattern.compile(exclude);
        }

        /** A pattern that cannot decide keeps the file. */
        boolean has(String name) {
            return BoundedMatch.find(include, name).orElse(true)
                    && (exclude.isEmpty() || !BoundedMatch.find(exclude, name).orElse(false));
        }
    }

    /**
     * Reads them from a container's token.
     *
     * @throws PatternSyntaxException if a pattern is malformed
     */
    public static LogWishes in(ContainerTokenIdentifier token) {
        LogAggregationContextProto context = token.getProto().getLogAggregationContext();
        return new LogWishes(
                new Names(context.getIncludePattern(), context.getExcludePattern()),
                // Not the field's default, which is ".*" for the files to exclude: Hadoop reads an unset one as none.
                new Names(
                        context.getRolledLogsIncludePattern(),
                        context.hasRolledLogsExcludePattern() ? context.getRolledLogsExcludePattern() : ""),
                context.getLogAggregationPolicyClassName(),
                context.getLogAggregationPolicyParameters(),
                token.getProto().getAllocationTagsList().contains(Tags.SHIP_LOGS));
    }

    boolean rolls() {
        return !rolled.include().isEmpty();
    }

    Fields addTo(Fields fields) {
        return fields.with("include", atEnd.include())
                .with("exclude", atEnd.exclude())
                .with("rolled-include", rolled.include())
                .with("rolled-exclude", rolled.exclude())
                .with("policy", policy)
                .with("parameters", parameters)
                .with("ship", ship);
    }

    /** Formats 1 and 2 have only the first two fields. */
    static LogWishes from(Fields fields) {
        return new LogWishes(
                new Names(fields.text("include"), fields.text("exclude")),
                new Names(fields.textOrEmpty("rolled-include"), fields.textOrEmpty("rolled-exclude")),
                fields.textOrEmpty("policy"),
                fields.textOrEmpty("parameters"),
                fields.flag("ship"));
    }
}
