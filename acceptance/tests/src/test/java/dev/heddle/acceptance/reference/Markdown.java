package dev.heddle.acceptance.reference;

import java.util.List;

/** A generated page. */
final class Markdown {
    static final String RENEW =
            "mvn package -Dquick -Dtest=ReferenceTest -Dsurefire.failIfNoSpecifiedTests=false -Drenew";

    private final StringBuilder text =
            new StringBuilder("<!-- Generated from the code. Do not edit, but run: " + RENEW + " -->\n");

    /** A heading or a paragraph. */
    Markdown add(String block) {
        text.append('\n').append(block.strip()).append('\n');
        return this;
    }

    Markdown table(List<String> headings, List<List<String>> rows) {
        text.append('\n');
        row(headings);
        text.append("|---".repeat(headings.size())).append("|\n");
        rows.forEach(this::row);
        return this;
    }

    private void row(List<String> cells) {
        cells.forEach(cell -> text.append("| ").append(cell.replace("|", "\\|")).append(cell.isEmpty() ? "" : " "));
        text.append("|\n");
    }

    static String code(String text) {
        return text.isEmpty() ? "" : "`" + text + "`";
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
