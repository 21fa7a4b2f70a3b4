name: every-type
title: "Every type: #1"
description: |
  One variable of each kind.
  ${{ Not a template. }}
lowercase: [zones]
