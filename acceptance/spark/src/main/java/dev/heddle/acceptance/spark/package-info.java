/** The Spark job that the acceptance tests submit. */
package dev.heddle.acceptance.spark;
