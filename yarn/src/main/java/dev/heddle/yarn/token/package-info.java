/** The tokens that the manager signs for masters, nodes, containers and clients, the keys behind them, and how a router learns a master's password. */
package dev.heddle.yarn.token;
