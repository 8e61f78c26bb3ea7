/**
 * The web ports: the console with its probes and shells, and the proxy to masters' pages. Every route, here and in the
 * packages beneath, works on a {@link dev.heddle.api.Management}.
 */
package dev.heddle.console;
