/** The autoscaler's shell: it looks at a group and its load, asks a policy, and acts on the answer. */
package dev.heddle.fleet.controller;
