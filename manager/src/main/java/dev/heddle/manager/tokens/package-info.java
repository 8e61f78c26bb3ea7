/** The manager's delegation tokens, and the tokens of other services that it keeps alive for applications. */
package dev.heddle.manager.tokens;
