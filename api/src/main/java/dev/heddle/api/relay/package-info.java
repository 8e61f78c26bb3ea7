/** Carries {@link dev.heddle.api.Management}'s calls from a router to a manager. The route is not public. */
package dev.heddle.api.relay;
