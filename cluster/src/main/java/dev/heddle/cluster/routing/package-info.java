/** Which of several clusters an application goes to. The router and the simulations share it. */
package dev.heddle.cluster.routing;
