/** Who a caller is, and what the site's access lists let it do. */
package dev.heddle.manager.access;
