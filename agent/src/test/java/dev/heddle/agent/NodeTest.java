package dev.heddle.agent;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a node of its own, not yet started. */
abstract class NodeTest {
    /** Prints its process id, and runs until it is killed or a minute has passed. */
    static final String LINGER = "echo $$; exec sleep 60";

    TestNode node;

    @BeforeEach
    void createNode(@TempDir Path dir) throws IOException {
        assumeTrue(OS.LINUX.isCurrentOs(), "the agent runs only on Linux");
        node = new TestNode(dir);
    }

    @AfterEach
    void closeNode() throws IOException {
        if (node != null) {
            node.close();
        }
    }

    /** A script that prints its process id, and goes on once the test has created this file in the node's folder. */
    String waitFor(String file) {
        return "echo $$; for i in {1..3000}; do [ -e %s ] && break; sleep 0.02; done; ".formatted(node.path(file));
    }
}
