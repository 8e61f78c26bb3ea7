package dev.heddle.store;

/** The part of {@link Format} for tokens. Each is a group of its own, so that it can be deleted alone. */
final class TokenFormat {
    private static final String ACCESS = "access-token";
    private static final String DELEGATION = "delegation-token";
    private static final String JOB = "job-tokens";

    private TokenFormat() {}

    static Format.Row encode(Change.Put put) {
        Encoder out = new Encoder();
        if (put instanceof Change.AccessToken token) {
            out.text(ACCESS)
                    .text(token.id())
                    .text(token.user())
                    .text(token.name())
                    .text(token.sha256());
            out.number(token.createdMillis()).number(token.expiresMillis());
            return Format.row(group(ACCESS, token.id()), ACCESS, out);
        } else if (put instanceof Change.DelegationToken token) {
            out.text(DELEGATION)
                    .number(token.sequence())
                    .bytes(token.identifier())
                    .bytes(token.password());
            return Format.row(group(DELEGATION, token.sequence()), DELEGATION, out.number(token.expiresMillis()));
        }
        Change.JobTokens job = (Change.JobTokens) put;
        Format.write(out.text(JOB), job.application()).text(job.user()).bytes(job.clientSecret());
        out.bytes(job.submitted())
                .bytes(job.fresh())
                .map(job.settings(), out::text)
                .flag(job.cancelAtEnd());
        return Format.row(group(JOB, job.application()), JOB, out);
    }

    static Change.Put decode(String kind, Decoder in) {
        return switch (kind) {
            case ACCESS -> new Change.AccessToken(in.text(), in.text(), in.text(), in.text(), in.number(), in.number());
            case DELEGATION -> new Change.DelegationToken(in.integer(), in.bytes(), in.bytes(), in.number());
            case JOB ->
                new Change.JobTokens(
                        Format.applicationKey(in),
                        in.text(),
                        in.bytes(),
                        in.bytes(),
                        in.bytes(),
                        in.map(in::text),
                        in.flag());
            default -> throw new IllegalArgumentException("a record is of the unknown kind " + kind);
        };
    }

    static String groupOf(Change.Delete delete) {
        if (delete instanceof Change.RevokeAccessToken revoke) {
            return group(ACCESS, revoke.id());
        } else if (delete instanceof Change.CancelDelegationToken cancel) {
            return group(DELEGATION, cancel.sequence());
        }
        return group(JOB, ((Change.ReleaseJobTokens) delete).application());
    }

    private static String group(String kind, Object key) {
        return kind + " " + key;
    }
}
