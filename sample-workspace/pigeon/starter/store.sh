#!/bin/sh
# Stands for the real work: it keeps one order.
printf '%s\n' "$1" >>stored.txt
