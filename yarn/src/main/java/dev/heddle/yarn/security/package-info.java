/** Who a caller is, over RPC and HTTP; the daemons' own credentials; and the audit log. */
package dev.heddle.yarn.security;
