package dev.heddle.manager.access;

import java.util.Locale;

/**
 * All that a caller can ask of the manager, by RPC or HTTP, with what each takes. Rights over one application or queue come on top, and
 * are checked where it is looked up.
 */
public enum Action {
    READ(Need.NOTHING, false),
    READ_LOGS(Need.NOTHING, true),

    NEW_ID(Need.SIGN_IN, false),
    SUBMIT(Need.SIGN_IN, true),
    KILL(Need.SIGN_IN, true),
    FAIL_ATTEMPT(Need.SIGN_IN, true),
    MOVE(Need.SIGN_IN, true),
    SET_PRIORITY(Need.SIGN_IN, true),
    SET_DEADLINE(Need.SIGN_IN, true),
    SIGNAL(Need.SIGN_IN, true),
    SHELL(Need.SIGN_IN, true),
    GET_MASTER_PASSWORD(Need.SIGN_IN, true),
    GET_DELEGATION_TOKEN(Need.SIGN_IN, true),
    RENEW_DELEGATION_TOKEN(Need.SIGN_IN, true),
    CANCEL_DELEGATION_TOKEN(Need.SIGN_IN, true),
    LIST_ACCESS_TOKENS(Need.SIGN_IN, false),
    ISSUE_ACCESS_TOKEN(Need.SIGN_IN, true),
    REVOKE_ACCESS_TOKEN(Need.SIGN_IN, true),

    /** A read that is for administrators alone, such as a plan or the queue file. */
    INSPECT(Need.ADMINISTRATOR, false),
    REFRESH(Need.ADMINISTRATOR, true),
    EDIT_QUEUES(Need.ADMINISTRATOR, true),
    EDIT_LABELS(Need.ADMINISTRATOR, true),
    EDIT_NODES(Need.ADMINISTRATOR, true),
    DRAIN(Need.ADMINISTRATOR, true),
    CANCEL_DRAIN(Need.ADMINISTRATOR, true),
    SWITCH_ROLE(Need.ADMINISTRATOR, true),

    /** This and the two below take the {@link NodePrincipal} too. */
    REGISTER_NODE(Need.SIGN_IN, true),
    UNREGISTER_NODE(Need.SIGN_IN, true),
    REPORT(Need.SIGN_IN, false);

    enum Need {
        NOTHING,
        SIGN_IN,
        ADMINISTRATOR
    }

    final Need need;

    /** Whether the audit log has it when it is allowed too. */
    final boolean isRecorded;

    Action(Need need, boolean isRecorded) {
        this.need = need;
        this.isRecorded = isRecorded;
    }

    /** As the audit log spells it. */
    String word() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
