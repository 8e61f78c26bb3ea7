package dev.heddle.manager.access;

import dev.heddle.yarn.security.Audit;
import dev.heddle.yarn.web.Reception;

/** A caller, once it has been authenticated. */
public record Identity(Audit.Who who, Standing standing) {
    /** What its credential makes it. */
    public enum Standing {
        ANONYMOUS,
        /** A user whose name is only claimed, or whose credential is a derived one. */
        USER,
        /** A user who has signed in by Kerberos or at the site's proxy, in person. */
        PROVEN_USER,

        /** Whoever can read the manager's data folder. */
        OPERATOR
    }

    /** The caller that this RPC handler thread is serving. */
    public static Identity ofCall() {
        return new Identity(Audit.Who.ofCall(), Standing.USER);
    }

    public String user() {
        return who.user();
    }

    /** Whose allowance it draws on. */
    public String account() {
        return Reception.account(who);
    }
}
