/** Moves shipped log lines from Kafka to OpenSearch or Elasticsearch. */
@NullMarked
package dev.heddle.cli.indexer;

import org.jspecify.annotations.NullMarked;
