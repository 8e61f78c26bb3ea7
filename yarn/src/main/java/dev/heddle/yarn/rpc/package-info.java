/** Hadoop's RPC from both ends: ports that serve protobuf services with the exception classes that YARN's clients expect, and calls to a cluster's managers. */
package dev.heddle.yarn.rpc;
