/** The local and log folders: where things go, and which disks are fit to use. */
@NullMarked
package dev.heddle.agent.disk;

import org.jspecify.annotations.NullMarked;
