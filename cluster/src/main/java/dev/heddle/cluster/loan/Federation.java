package dev.heddle.cluster.loan;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A cluster's place among a site's others.
 *
 * @param name its own
 * @param others those that it might borrow from
 */
public record Federation(String name, EpochRange epochs, List<Member> others) {
    /**
     * Another cluster.
     *
     * @param called whether it is in touch even while it lends nothing, so that an earlier manager's loans are found
     * @param bar why nothing new is asked of it; null if it may be
     */
    public record Member(
            String name, boolean called, @Nullable Hindrance bar) {
        public static Member lender(String name) {
            return new Member(name, true, null);
        }
    }
}
