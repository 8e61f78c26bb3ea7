/** One view over many clusters, for a router's console and for {@code heddle --all}. */
package dev.heddle.api.merge;
