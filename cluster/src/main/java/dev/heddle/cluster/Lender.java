package dev.heddle.cluster;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.loan.EpochRange;
import dev.heddle.cluster.loan.Federation;
import dev.heddle.cluster.loan.Hindrance;
import dev.heddle.cluster.loan.LoanRequest;
import dev.heddle.scheduler.resource.Resources;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Another cluster, as a home knows it. */
final class Lender {
    final String name;
    final Map<ApplicationKey, Loan> loans = new LinkedHashMap<>();
    Federation.Member member;

    /** Null until it has answered. */
    @Nullable
    EpochRange epochs;

    /** Set while another member's ids could collide with its. */
    @Nullable
    Hindrance clash;

    Resources spare = Resources.NONE;
    int nodes;
    LoanRequest.Bookmark read = LoanRequest.Bookmark.START;
    long rollCallAt = Long.MIN_VALUE;

    /** The call that it has yet to answer. */
    @Nullable
    LoanRequest underWay;

    /** Why the last call failed, if it did, and since when they have. */
    @Nullable
    String trouble;

    long troubledSince;

    Lender(Federation.Member member) {
        this.member = member;
        name = member.name();
    }

    /** Why nothing is asked of it now, whatever room it has; null if anything may be. */
    @Nullable
    Hindrance hindrance() {
        if (member.bar() != null) {
            return member.bar();
        } else if (trouble != null) {
            return new Hindrance("The last call failed: " + trouble, "");
        }
        return epochs == null ? new Hindrance("No answer has come yet.", "") : clash;
    }
}
