package dev.heddle.api;

import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;

/**
 * TLS on a cluster that has it.
 *
 * @param server and its parameters are for the console's own ports
 * @param client is for its calls to agents, masters and other managers
 */
public record Encryption(SSLContext server, SSLParameters parameters, SSLContext client) {}
