/** Which manager of a pair is the active one, and the protocol through which operators ask and change that. */
package dev.heddle.manager.election;
