mock_provider "google" {
  source = "./tests/mocks"
}

mock_provider "time" {}

variables {
  project         = "game-prod"
  region          = "us-central1"
  image           = "registry.example/scorerank:1"
  counter_history = "30d"
  entity_triggers = { guilds = { kind = "Guild", location = "nam5" } }
}

run "outlasts_a_lost_client_or_worker" {
  assert {
    condition     = [for service in [google_cloud_run_v2_service.api, google_cloud_run_v2_service.worker[0]] : service.template[0].containers[0].ports[0].name] == ["h2c", "h2c"]
    error_message = "Cloud Run must speak HTTP/2 to both services, or an abandoned watch holds its slot."
  }
  assert {
    condition     = google_pubsub_subscription.worker.ack_deadline_seconds == 10 && google_pubsub_subscription.dead.ack_deadline_seconds == 10 && google_pubsub_subscription.worker.retry_policy[0].maximum_backoff == "10s"
    error_message = "A killed worker's messages must not wait for over 10 s."
  }
}

run "warns_before_eventarc_drops_a_change" {
  assert {
    condition = alltrue([for threshold in google_monitoring_alert_policy.subscription["Entity backlog: guilds"].conditions[0].condition_threshold :
      threshold.threshold_value <= 2 * 3600 && strcontains(threshold.filter, "oldest_unacked_message_age") &&
      strcontains(threshold.filter, "subscription_id = starts_with(\"eventarc-nam5-scorerank-guilds-\") AND")
    ])
    error_message = "Each trigger needs an alert on its own subscription, long before its 24 hours end."
  }
  assert {
    condition     = strcontains(file("../docs/operating.md"), "### ${google_monitoring_alert_policy.subscription["Entity backlog: guilds"].conditions[0].display_name}\n")
    error_message = "The alert needs a heading in docs/operating.md."
  }
  assert {
    condition     = strcontains(google_monitoring_alert_policy.subscription["Backlog age"].conditions[0].condition_threshold[0].filter, "subscription_id = \"scorerank-events-worker\" AND")
    error_message = "The module's own subscription must be named whole."
  }
}

run "gives_every_instance_the_counter_history" {
  assert {
    condition = [for service in [google_cloud_run_v2_service.api, google_cloud_run_v2_service.worker[0]] :
      { for env in service.template[0].containers[0].env : env.name => env.value }["SCORERANK_COUNTER_HISTORY"]
    ] == ["30d", "30d"]
    error_message = "The api checks the history and the worker sweeps it, so both need it."
  }
}

run "lets_a_new_database_settle_before_its_ttl_policy" {
  assert {
    condition     = time_sleep.database_settles[0].triggers.database == google_firestore_field.letter_expiry[0].database && time_sleep.database_settles[0].create_duration == "300s"
    error_message = "The wait must follow the database that gets the policy."
  }
}

run "refuses_a_history_that_the_binary_would" {
  command = plan

  variables {
    counter_history = "a month"
  }

  expect_failures = [var.counter_history]
}
