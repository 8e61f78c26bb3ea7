/** Running containers, and touching their files, with their users' rights; and the check of owners that Hadoop's shuffle expects. */
@NullMarked
package dev.heddle.agent.users;

import org.jspecify.annotations.NullMarked;
