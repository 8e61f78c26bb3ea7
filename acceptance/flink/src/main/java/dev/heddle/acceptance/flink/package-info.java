/** The Flink job that the acceptance tests submit. */
package dev.heddle.acceptance.flink;
