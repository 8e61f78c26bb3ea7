/** Auto Scaling groups as a provider, an S3 bucket as a repository, and rollouts by CodeDeploy. No other package sees AWS's SDK. */
package dev.heddle.fleet.aws;
