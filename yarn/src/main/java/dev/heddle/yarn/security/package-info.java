/** Who a caller is, over RPC and HTTP, and how much one may take; the daemons' own credentials and signed passes; unsafe settings; and the audit log. */
package dev.heddle.yarn.security;
