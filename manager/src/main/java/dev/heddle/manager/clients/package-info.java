/** YARN's client protocol: submitting and changing applications, and reading them and the cluster. */
package dev.heddle.manager.clients;
