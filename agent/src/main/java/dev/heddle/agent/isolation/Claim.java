package dev.heddle.agent.isolation;

import dev.heddle.agent.files.Account;
import java.util.List;

/**
 * What a container was granted.
 *
 * @param namedGpus by index, if the manager chose them
 */
public record Claim(String container, Account user, long memoryBytes, int cores, long gpus, List<Integer> namedGpus) {}
