/**
 * The daemon that runs containers on one node, in place of YARN's NodeManager.
 *
 * <p>Hadoop's mutable wire records are translated once, on arrival. Its three immutable ids, of containers, applications and
 * nodes, are used throughout, because tokens, auxiliary services and log formats all want them back.
 */
@NullMarked
package dev.heddle.agent;

import org.jspecify.annotations.NullMarked;
