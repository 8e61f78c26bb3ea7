/** Running containers, and touching their files, with their users' rights. */
@NullMarked
package dev.heddle.agent.users;

import org.jspecify.annotations.NullMarked;
