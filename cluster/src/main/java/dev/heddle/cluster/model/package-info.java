/** Immutable facts that the core and the edges share: states, submissions, exits, and the records that are stored. */
package dev.heddle.cluster.model;
