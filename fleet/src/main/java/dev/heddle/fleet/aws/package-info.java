/** Auto Scaling groups as a provider, and an S3 bucket as a repository. No other package sees AWS's SDK. */
package dev.heddle.fleet.aws;
