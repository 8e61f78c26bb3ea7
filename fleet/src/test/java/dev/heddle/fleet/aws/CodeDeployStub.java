package dev.heddle.fleet.aws;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * The calls that follow a deployment, with the names and errors of AWS's API model. In moto a deployment never ends, and its
 * times are not the model's. This throttles the first call, and does not know a deployment when it is first asked.
 */
final class CodeDeployStub implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();

    final List<JsonNode> requests = new CopyOnWriteArrayList<>();

    /** Of the last deployment. */
    volatile String status = "Succeeded";

    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private boolean hasThrottled;
    private boolean isNew;

    CodeDeployStub() throws IOException {
        server.createContext("/", this::serve);
        server.start();
    }

    Account account() {
        return QueryServer.account(QueryServer.values(server.getAddress().getPort()));
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void serve(HttpExchange exchange) throws IOException {
        Map<String, ?> answer =
                answer(exchange.getRequestHeaders().getFirst("X-Amz-Target"), JSON.readTree(exchange.getRequestBody()));
        exchange.sendResponseHeaders(answer.containsKey("__type") ? 400 : 200, 0);
        JSON.writeValue(exchange.getResponseBody(), answer);
    }

    private Map<String, ?> answer(String action, JsonNode request) {
        if (!hasThrottled) {
            hasThrottled = true;
            return refusal("Throttling");
        }
        if (action.endsWith(".CreateDeployment")) {
            if (status.equals("InProgress")) {
                return refusal("DeploymentLimitExceeded");
            }
            requests.add(request);
            status = "InProgress";
            isNew = true;
            return Map.of("deploymentId", "d-" + requests.size());
        }
        String id = request.path("deploymentId").asText();
        if (isNew || !id.equals("d-" + requests.size())) {
            isNew = false;
            return refusal("DeploymentDoesNotExist");
        }
        if (action.endsWith(".StopDeployment")) {
            status = "Stopped";
            return Map.of("status", "Pending");
        }
        return Map.of(
                "deploymentInfo",
                Map.of(
                        "deploymentId",
                        id,
                        "status",
                        status,
                        "createTime",
                        1_700_000_000,
                        "errorInformation",
                        status.equals("Failed")
                                ? Map.of("code", "HEALTH_CONSTRAINTS", "message", "Too many instances failed.")
                                : Map.of()));
    }

    private static Map<String, ?> refusal(String name) {
        return Map.of("__type", name + "Exception", "message", name);
    }
}
