/** What each event does to an application, an attempt, a container and a node, as tables. */
package dev.heddle.cluster.lifecycle;
