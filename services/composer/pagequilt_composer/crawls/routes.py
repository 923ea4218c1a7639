"""The crawls API."""

from fastapi import APIRouter

router = APIRouter(tags=["crawls"])
