# Only Datastore's built-in indexes are used, so there is none to declare.
resource "google_firestore_database" "this" {
  project     = var.project
  name        = var.name
  location_id = var.region
  type        = "DATASTORE_MODE"

  # Workers that share a lane queue for its lock; optimistic ones would redo whole batches.
  concurrency_mode                  = "PESSIMISTIC"
  app_engine_integration_mode       = "DISABLED"
  point_in_time_recovery_enablement = "POINT_IN_TIME_RECOVERY_ENABLED"
  delete_protection_state           = var.deletion_protection ? "DELETE_PROTECTION_ENABLED" : "DELETE_PROTECTION_DISABLED"
  deletion_policy                   = var.deletion_protection ? "ABANDON" : "DELETE"

  depends_on = [google_project_service.api]
}

locals {
  database = coalesce(var.restored_database, google_firestore_database.this.name)
}

# A database that is new can refuse a TTL policy. The policy therefore waits, and
# comes after the api, so that all else is serving even if it fails.
resource "time_sleep" "database_settles" {
  count = var.ttl_policy ? 1 : 0

  create_duration = "300s"
  triggers        = { database = local.database }
}

resource "google_firestore_field" "letter_expiry" {
  count = var.ttl_policy ? 1 : 0

  project    = var.project
  database   = local.database
  collection = "Letter"
  field      = "expires"

  ttl_config {}

  # Datastore mode refuses changes to a field's index_config, and the
  # provider's delete makes one.
  deletion_policy = "ABANDON"
  lifecycle {
    ignore_changes = [index_config]
  }

  depends_on = [time_sleep.database_settles, google_cloud_run_v2_service.api]
}

resource "google_firestore_backup_schedule" "daily" {
  count = var.backup_days > 0 ? 1 : 0

  project   = var.project
  database  = local.database
  retention = "${var.backup_days * 86400}s"

  daily_recurrence {}
}
