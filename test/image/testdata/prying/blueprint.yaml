name: prying
allow: {provisioners: true}
