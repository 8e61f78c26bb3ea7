package dev.heddle.autoscale.size;

import dev.heddle.cluster.model.Submission;
import dev.heddle.cluster.model.Tags;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Pattern;

/** What the runs of one recurring job have in common. */
public record JobKey(String user, String name) {
    private static final int MAX_NAME_CHARS = 200;
    private static final Pattern CALENDAR_WORD =
            Pattern.compile("(?<![a-z])(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?"
                    + "|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?|mon(day)?|tue(sday)?|wed(nesday)?|thu(rsday)?"
                    + "|fri(day)?|sat(urday)?|sun(day)?)(?![a-z])");
    private static final Pattern UUID = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    private static final Pattern NUMBER = Pattern.compile("(?<![a-z\\d])(?=[a-f]*\\d)\\p{XDigit}{7,}(?![a-z\\d])|\\d+");
    private static final Pattern NUMBERS_IN_A_ROW = Pattern.compile("#(?:[-_:/.,+ t]*#)*+(?:z\\b)?");

    /** The tag {@code heddle.job} names a job outright. Without it, the application's name does. */
    public static JobKey of(Submission submission) {
        String tag = Tags.read(submission.tags()).job();
        return new JobKey(submission.user(), tag != null ? tag : pattern(submission.name()));
    }

    /** The name in lower case, with {@code #} for each date, time, number and generated id. */
    public static String pattern(String name) {
        String text = name.strip().toLowerCase(Locale.ROOT);
        text = NUMBER.matcher(UUID.matcher(text).replaceAll("#")).replaceAll("#");
        if (text.contains("#")) {
            text = NUMBERS_IN_A_ROW
                    .matcher(CALENDAR_WORD.matcher(text).replaceAll("#"))
                    .replaceAll("#");
        }
        return text.substring(0, Math.min(text.length(), MAX_NAME_CHARS));
    }
}
