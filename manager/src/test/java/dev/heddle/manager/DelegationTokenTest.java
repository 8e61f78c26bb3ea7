package dev.heddle.manager;

import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.CancelDelegationTokenRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterMetricsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetDelegationTokenRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RenewDelegationTokenRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.proto.YarnSecurityTokenProtos.YARNDelegationTokenIdentifierProto;
import org.apache.hadoop.yarn.util.ConverterUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Without Kerberos, where stock too gives tokens to whoever asks. The acceptance tests have a KDC. */
class DelegationTokenTest {
    private static final String LIFE = "yarn.resourcemanager.delegation.token.";

    @TempDir
    Path folder;

    private Site site;

    private void start(String... settings) throws IOException {
        site = new Site(folder, settings).start();
    }

    @AfterEach
    void stop() {
        site.close();
    }

    private Token issue(String owner, String renewer) throws IOException, YarnException {
        return site.client(owner)
                .getDelegationToken(GetDelegationTokenRequest.newInstance(renewer))
                .getRMDelegationToken();
    }

    private long renew(String user, Token token) throws IOException, YarnException {
        return site.client(user)
                .renewDelegationToken(RenewDelegationTokenRequest.newInstance(token))
                .getNextExpirationTime();
    }

    private void cancel(String user, Token token) throws IOException, YarnException {
        site.client(user).cancelDelegationToken(CancelDelegationTokenRequest.newInstance(token));
    }

    private ApplicationClientProtocol holderOf(Token token) {
        UserGroupInformation holder = UserGroupInformation.createRemoteUser("holder");
        holder.addToken(ConverterUtils.convertFromYarn(token, site.address("address")));
        return site.connect(ApplicationClientProtocol.class, "address", holder);
    }

    private static void call(ApplicationClientProtocol client) throws IOException, YarnException {
        client.getClusterMetrics(GetClusterMetricsRequest.newInstance());
    }

    private static YARNDelegationTokenIdentifierProto identifier(Token token) throws IOException {
        return YARNDelegationTokenIdentifierProto.parseFrom(
                token.getIdentifier().duplicate());
    }

    private static Token altered(Token token, YARNDelegationTokenIdentifierProto.Builder identifier, byte[] password) {
        return Token.newInstance(identifier.build().toByteArray(), token.getKind(), password, "");
    }

    @Test
    void itsHolderActsAsItsOwnerUntilItIsCancelledAndBothSurviveARestart() throws Exception {
        start();
        Token kept = issue("bo", "cy");
        Token cancelled = issue("bo", "cy");
        ApplicationClientProtocol connected = holderOf(cancelled);
        call(connected);
        cancel("bo", cancelled);
        assertThatThrownBy(() -> call(connected))
                .as("on a connection that is open")
                .isInstanceOf(InvalidToken.class);

        site.restart();
        ApplicationSubmissionContext job = site.submission("default");
        holderOf(kept).submitApplication(SubmitApplicationRequest.newInstance(job));
        assertThat(site.report(job.getApplicationId()).getUser()).isEqualTo("bo");
        issue("bo", "cy");
        assertThatThrownBy(() -> call(holderOf(cancelled)))
                .isInstanceOf(InvalidToken.class)
                .hasMessageContaining("was cancelled");
        assertThatThrownBy(() -> renew("cy", cancelled))
                .isInstanceOf(YarnException.class)
                .hasMessageContaining("was cancelled");
    }

    @Test
    void onlyItsRenewerRenewsItAndOnlyTheyOrItsOwnerCancelIt() throws Exception {
        start();
        Token token = issue("bo", "cy/host@EXAMPLE.COM");
        assertThatThrownBy(() -> renew("bo", token)).hasMessageContaining("Only its renewer");
        assertThatThrownBy(() -> renew(Site.OPERATOR, issue("bo", ""))).hasMessageContaining("that is nobody");
        assertThatThrownBy(() -> cancel("di", token)).hasMessageContaining("Only its owner or its renewer");
        assertThat(renew("cy", token))
                .isGreaterThanOrEqualTo(
                        identifier(token).getIssueDate() + ofDays(1).toMillis());
        cancel("cy", token);
        assertThatThrownBy(() -> call(holderOf(token))).isInstanceOf(InvalidToken.class);
    }

    @Test
    void anAlteredOneIsRefused() throws Exception {
        start();
        Token token = issue("bo", "cy");
        byte[] password = token.getPassword().array();
        for (YARNDelegationTokenIdentifierProto.Builder other : List.of(
                identifier(token).toBuilder().setOwner("root"),
                identifier(token).toBuilder().setRenewer("di"),
                identifier(token).toBuilder().setMaxDate(Long.MAX_VALUE))) {
            assertThatThrownBy(() -> call(holderOf(altered(token, other, password))))
                    .isInstanceOf(InvalidToken.class);
            assertThatThrownBy(() -> renew(other.getRenewer(), altered(token, other, password)))
                    .hasMessageContaining("never issued here");
        }
        Token guessed = altered(token, identifier(token).toBuilder(), new byte[password.length]);
        assertThatThrownBy(() -> call(holderOf(guessed))).hasMessageContaining("DIGEST-MD5");
        assertThatThrownBy(() -> renew("cy", guessed)).hasMessageContaining("does not accept");
        assertThatThrownBy(() -> cancel("cy", guessed)).hasMessageContaining("does not accept");
        assertThatThrownBy(() -> renew("cy", Token.newInstance(new byte[] {-1}, "", password, "")))
                .hasMessageContaining("not one of the manager's");
        call(holderOf(token));
    }

    @Test
    void noRenewalTakesItPastItsLifetime() throws Exception {
        start(LIFE + "max-lifetime=3600000");
        Token token = issue("bo", "cy");
        assertThat(renew("cy", token)).isEqualTo(identifier(token).getIssueDate() + 3_600_000);
    }

    @Test
    void oneThatHasExpiredIsRefusedAndMakesRoom() throws Exception {
        start(LIFE + "renew-interval=300", "heddle.limits.delegation-tokens=1");
        Token token = issue("bo", "cy");
        Site.eventually().until(() -> issue("bo", "cy") != null);
        assertThatThrownBy(() -> call(holderOf(token)))
                .isInstanceOf(InvalidToken.class)
                .hasMessageContaining("expired");
        assertThatThrownBy(() -> renew("cy", token)).hasMessageContaining("expired");
    }

    @Test
    void aUserAtTheLimitIsRefusedAndOthersAreNot() throws Exception {
        start("heddle.limits.delegation-tokens=3", "heddle.limits.user.delegation-tokens=2");
        Token first = issue("bo", "");
        issue("bo", "");
        site.restart();
        assertThatThrownBy(() -> issue("bo", ""))
                .hasMessageContainingAll("\"bo\" has 2", "heddle.limits.user.delegation-tokens");
        issue("cy", "");
        assertThatThrownBy(() -> issue("di", "")).hasMessageContaining("The manager has 3");
        cancel("bo", first);
        issue("bo", "");
    }
}
