/** Who a caller is, what it may do and how often: the gates of RPC and HTTP, access tokens, and what goes into the audit log. */
package dev.heddle.manager.access;
