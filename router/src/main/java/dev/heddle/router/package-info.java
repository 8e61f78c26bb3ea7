/** Many clusters behind one address. The router holds no state but applications' homes, so any number may serve side by side. */
package dev.heddle.router;
