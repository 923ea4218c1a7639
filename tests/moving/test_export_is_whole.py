"""A new kind of record, or a new field of an exported one, fails here until it has a place."""

import pytest

from pagequilt.records.accounts import User
from pagequilt.records.crawls import CrawlSchedule
from pagequilt.records.groups import Column, Group, Row
from pagequilt.records.imports import ImportedWatch
from pagequilt.records.kinds import record_kinds
from pagequilt.records.pages import Note, PersonalPage, Table, Tile
from pagequilt.records.preferences import Preferences
from pagequilt.records.sources import Pin, Source
from pagequilt.records.steps import Step
from pagequilt.records.subscriptions import Conditions, Feed, Subscription
from pagequilt_composer.delivery.preferences import PreferencesEdit
from pagequilt_composer.delivery.subscription_bodies import ConditionsDraft
from pagequilt_composer.groups.placing import TableDraft
from pagequilt_composer.pages.drafts import TileDraft
from pagequilt_composer.sources.step_drafts import StepDraft
from pagequilt_composer.transfer import format, group_format
from pagequilt_composer.transfer.crawl_format import SavedCrawl
from pagequilt_composer.transfer.kinds import KINDS, LEFT_OUT

# Collections that hold no choice of a user's: pagequilt works them out again.
WORKED_OUT = """
    crawl_checks
    assets chores crawl_fingerprints crawl_frontier crawl_pages crawl_progress delivery_cursors
    key_chosen learnt_steps look_refreshes looks mirrors paces page_indexes revocations robots
    samples sheet_words sign_in_attempts signatures site_sessions snapshots styles targets tracks
    digest_runs told user_names value_series
"""
BOOKKEEPING = "id revision owner_id created_at unannounced imported_as"

# What each is saved as, and its other fields: worked out again, renamed, or named in LEFT_OUT.
FIELDS = {
    Source: (
        format.SavedSource,
        "step_texts unpicked expires_at "
        "former_urls cookies headers sign_in signs_in_with sign_in_asks cookie_names "
        "header_names secrets_version edited_at target_id attachment first_snapshot check_offset "
        "wanted_after quiet_until read_url awaits_secrets succeeded_before",
    ),
    CrawlSchedule: (SavedCrawl, "due_at starting_id"),
    Step: (StepDraft, ""),
    Pin: (
        format.SavedComponent,
        "source_id attachment snapshot pick confirms counts_pictures_since imported_title "
        "is_arrival",
    ),
    Group: (group_format.SavedGroup, "is_preview preview_until"),
    Column: (group_format.SavedColumn, ""),
    Row: (
        group_format.SavedRow,
        "group_id address number followed_at search attachment snapshot problem is_duplicate "
        "needs_a_find lacking",
    ),
    Table: (TableDraft, ""),
    PersonalPage: (format.SavedPage, "order links seen_at new_since"),
    Tile: (TileDraft, ""),
    Note: (format.SavedNote, ""),
    Subscription: (
        format.SavedAlert,
        "since problem authorization secret old_secret old_secret_until",
    ),
    Conditions: (ConditionsDraft, ""),
    Preferences: (PreferencesEdit, "mail_address stop_key confirmation"),
    Feed: (format.SavedFeed, "token_digest"),
    ImportedWatch: (
        format.SavedWatch,
        "import_id url state reason came promised left component_ids is_open tried",
    ),
    User: (format.Setup, "name is_admin password_hash quotas leaving"),
}


def test_every_kind_of_record_is_exported_or_named_as_left_out():
    groups = [*(kind.records for kind in KINDS), *LEFT_OUT.values()]
    placed = {record.collection for group in groups for record in group}

    assert set(record_kinds()) - placed == set(WORKED_OUT.split()), "see transfer/kinds.py"
    assert {kind.field for kind in KINDS} == set(format.Setup.model_fields) - {
        "version",
        "left_out",
    }
    assert {record for kind in KINDS for record in kind.records} <= set(FIELDS)


@pytest.mark.parametrize("record", FIELDS)
def test_every_field_is_exported_or_accounted_for(record):
    saved, others = FIELDS[record]
    unsaved = set(record.model_fields) - set(saved.model_fields) - set(BOOKKEEPING.split())

    assert unsaved == set(others.split())
