/** Serves generated protobuf services on Hadoop's RPC, with the exception classes that YARN's clients expect. */
package dev.heddle.yarn.rpc;
